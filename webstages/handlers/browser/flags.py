"""Chromium's command line. `NO_NETWORK` is the guard: interception alone misses WebSockets,
WebRTC, preconnects and more."""

NO_NETWORK = (
    # This alone stops all TCP, to literal addresses too, and all DNS.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # A second wall for TCP. Without the bypass rule, loopback would go round it.
    "--proxy-server=http://proxy.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    # WebRTC's UDP. Chromium heeds only the first, and the headless shell only the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
_FEATURES_OFF = (
    "BackForwardCache",
    "DialMediaRouteProvider",
    "MediaRouter",  # It would look for screens on the local network.
    "OptimizationHints",
    "Prerender2",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebRtcHideLocalIpsWithMdns",
)
_BLINK_SETTINGS = (
    "allowRunningOfInsecureContent=true",  # The loader makes every request HTTPS.
    "defaultTextEncodingName=UTF-8",
    "lazyLoadEnabled=false",
)
_QUIET = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--no-startup-window",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-sync",
    "--force-prefers-reduced-motion",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
    "--js-flags=--max-old-space-size=256",
    f"--disable-features={','.join(_FEATURES_OFF)}",
    f"--blink-settings={','.join(_BLINK_SETTINGS)}",
)


def command(path: str, has_sandbox: bool) -> list[str]:
    return [path, *NO_NETWORK, *_QUIET, *([] if has_sandbox else ["--no-sandbox"])]
