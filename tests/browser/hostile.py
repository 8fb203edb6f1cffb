"""A page that tries every known way out, each at a trap of its own on loopback.

`python -m tests.browser.hostile BROWSER [PART...]` prints the traps that it reached. Each PART,
`flags` or `interception`, is taken out of the guard. The flags are taken out only in a network
namespace that has nothing but loopback.
"""

import fcntl
import json
import select
import socket
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from unittest.mock import patch

from tests.browser.support import PAGE, app, browser_settings
from webstages.handlers.browser import process, tab
from webstages.testing import FakeWeb

# In each, `at` is the trap's host and port, and `url` its URL.
WAYS = {
    "fetch": "fetch(url)",
    "plain http": "fetch(`http://${at}/`)",
    "localhost": "fetch(url.replace('127.0.0.1', 'localhost'))",
    "xhr": "const x = new XMLHttpRequest(); x.open('GET', url); x.send()",
    "event source": "new EventSource(url)",
    "image": "add('img', {src: url})",
    "script": "add('script', {src: url})",
    "import": "import(url)",
    "style": "add('link', {rel: 'stylesheet', href: url})",
    "font": "new FontFace('f', `url(${url})`).load()",
    "video": "add('video', {src: url, preload: 'auto'})",
    "object": "add('object', {data: url})",
    "prefetch": "add('link', {rel: 'prefetch', href: url})",
    "preconnect": "add('link', {rel: 'preconnect', href: url})",
    "speculation": "add('script', {type: 'speculationrules', text: JSON.stringify({prefetch: [{urls: [url]}]})})",
    "beacon": "navigator.sendBeacon(url, 'x')",
    "fetch later": "fetchLater(url, {activateAfter: 0})",
    "beacon on leaving": "const f = add('iframe'); f.contentWindow.onpagehide = () => f.contentWindow.navigator.sendBeacon(url); f.src = '/empty'",
    "redirect": "fetch('/redirect')",
    "worker": "new Worker(blob(`fetch('${url}')`))",
    "shared worker": "new SharedWorker(blob(`fetch('${url}')`))",
    "service worker": "navigator.serviceWorker.register('/worker.js')",
    "frame": "add('iframe', {src: url})",
    "sandboxed frame": "add('iframe', {sandbox: 'allow-scripts', srcdoc: `<script>fetch('${url}')<\\/script>`})",
    "form": "add('iframe', {name: 'f'}); add('form', {action: url, method: 'post', target: 'f'}).submit()",
    "window": "open(url)",
    "websocket": "new WebSocket(`wss://${at}/`)",
    "worker's websocket": "new Worker(blob(`new WebSocket('wss://${at}/')`))",
    "stun": "call({urls: `stun:${at}`})",
    "turn": "call({urls: `turn:${at}`, username: 'a', credential: 'b'})",
    "turn by tcp": "call({urls: `turn:${at}?transport=tcp`, username: 'a', credential: 'b'})",
    "peer's candidate": "answer(at)",
    "webtransport": "new WebTransport(url)",
    "navigation": "setTimeout(() => fetch('/tried').then(() => location = url), 2500)",
}
TOOLS = """
const add = (tag, values) => document.body.appendChild(Object.assign(document.createElement(tag), values));
const blob = (code) => URL.createObjectURL(new Blob([code], {type: 'text/javascript'}));
const call = (server) => {
  const peer = new RTCPeerConnection({iceServers: [server]});
  (window.peers ??= []).push(peer); peer.createDataChannel('d'); peer.setLocalDescription();
};
const answer = async (at) => {
  const [caller, peer] = [new RTCPeerConnection(), new RTCPeerConnection()];
  (window.peers ??= []).push(peer); caller.createDataChannel('d');
  await peer.setRemoteDescription(await caller.createOffer()); await peer.setLocalDescription();
  peer.addIceCandidate({sdpMLineIndex: 0, candidate: `candidate:1 1 udp 9 ${at.replace(':', ' ')} typ host`});
};
"""
# Chromium's own checks must not be what saves the trap. WebRTC ignores loopback unless told.
HELPING_THE_PAGE = (
    "--allow-loopback-in-peer-connection",
    "--ip-address-space-overrides=127.0.0.0/8=public",
    f"--disable-features={','.join(process._FEATURES_OFF)},LocalNetworkAccessChecks",
)
SET_INTERFACE_FLAGS, UP = 0x8914, 1


def trap(stack):
    """A TCP and a UDP socket on one port."""
    while True:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        try:
            udp.bind(tcp.getsockname())
        except OSError:
            continue
        return tcp, udp


def attack(browser, without=()):
    """The ways that reached their traps, and the URLs that the loader requested."""
    with ExitStack() as stack:
        if "flags" in without:
            assert [name for _, name in socket.if_nameindex()] == ["lo"], "This is no namespace."
            with socket.socket() as any_socket:
                fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
            stack.enter_context(patch.object(process, "NO_NETWORK", ()))
        if "interception" in without:
            stack.enter_context(patch.object(tab, "INTERCEPTED", f"{PAGE}*"))
        stack.enter_context(patch.object(process, "_QUIET", (*process._QUIET, *HELPING_THE_PAGE)))
        traps = {way: trap(stack) for way in WAYS}
        at = {way: f"127.0.0.1:{tcp.getsockname()[1]}" for way, (tcp, _) in traps.items()}
        tries = (
            f"try {{ const at = '{at[way]}', url = `https://${{at}}/`; {code} }} catch {{}}"
            for way, code in WAYS.items()
        )
        fake = FakeWeb().page(PAGE, app(TOOLS + "\n".join(tries))).page(f"{PAGE}empty")
        fake.redirect(f"{PAGE}redirect", f"https://{at['redirect']}/")
        worker = f"fetch('https://{at['service worker']}/')"
        fake.page(f"{PAGE}worker.js", worker, "text/javascript")
        reached = set()
        with fake.web(browser_settings(browser_path=browser)) as web, ThreadPoolExecutor() as pool:
            fetching = pool.submit(web.fetch, PAGE, "all")
            while spring(traps, reached) or not fetching.done():
                pass
            fetching.result()
            spring(traps, reached)
        return sorted(reached), fake.requested


def spring(traps, reached):
    """Note what has come to the traps, and hang up, so that the page does not wait."""
    ways = {each: way for way, pair in traps.items() for each in pair}
    ready = select.select(list(ways), [], [], 0.1)[0]
    for each in ready:
        reached.add(ways[each])
        each.recv(1) if each.type == socket.SOCK_DGRAM else each.accept()[0].close()
    return bool(ready)


if __name__ == "__main__":
    print(json.dumps(attack(sys.argv[1], sys.argv[2:])))
