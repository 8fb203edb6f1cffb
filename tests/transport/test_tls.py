"""Which certificates are trusted, and what a failed handshake says."""

import datetime
import ssl
import subprocess

import pytest
import trustme

from tests.support.programs import program
from tests.support.servers import Server, response
from webstages.handlers.http import trust


def failure(make_web, server):
    with server:
        problem = make_web().fetch(server.url(), "a").failure()
    assert (problem.code, problem.retryable) == ("tls_failure", False)
    return problem.message


def test_a_missing_intermediate_is_named(site, authority, make_web):
    certificate = authority.create_child_ca().issue_cert("127.0.0.1")
    certificate.private_key_and_cert_chain_pem = trustme.Blob(
        certificate.private_key_pem.bytes() + certificate.cert_chain_pems[0].bytes()
    )
    assert "intermediate certificate" in failure(make_web, Server(certificate))


def test_advice_fits_an_expired_certificate_and_one_for_another_name(site, authority, make_web):
    expired = authority.issue_cert("127.0.0.1", not_after=datetime.datetime(2001, 1, 1))
    old, other = (failure(make_web, Server(c)) for c in (expired, authority.issue_cert("a.test")))
    assert ("expired" in old, "clock" in old, "mismatch" in other) == (True, True, True)
    assert "SSL_CERT_FILE" not in old + other


def test_outdated_ciphers_are_named(site, authority, make_web):
    server = Server(authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA))
    server.tls.maximum_version = ssl.TLSVersion.TLSv1_2
    server.tls.set_ciphers("AES256-GCM-SHA384")
    assert "outdated ciphers" in failure(make_web, server)


def test_a_certificates_form_is_judged_alike_on_every_python(site, monkeypatch):
    def as_from_3_13(real=ssl.create_default_context, **options):
        context = real(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_from_3_13)
    context = trust._new_context(ssl.get_default_verify_paths())
    assert not context.verify_flags & ssl.VERIFY_X509_STRICT
    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)


@pytest.mark.parametrize("is_in_folder", [True, False])
def test_a_bundle_is_loaded_only_if_the_hashed_folder_lacks_some_of_it(
    site, authority, make_web, tmp_path, monkeypatch, is_in_folder
):
    folder, bundle, other = tmp_path / "hashed", tmp_path / "bundle.pem", trustme.CA()
    folder.mkdir()
    for number, ca in enumerate([other, authority]):
        ca.cert_pem.write_to_path(bundle, append=True)
        if is_in_folder or ca is other:
            ca.cert_pem.write_to_path(folder / f"{number}.pem")
    subprocess.run([program("openssl"), "rehash", folder], check=True)
    paths = ssl.DefaultVerifyPaths(str(bundle), str(folder), "", str(bundle), "", str(folder))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    monkeypatch.setattr(trust, "_PLATFORM", "linux")
    monkeypatch.delenv("SSL_CERT_FILE")
    assert trust.tls_context().cert_store_stats()["x509"] == (0 if is_in_folder else 2)
    assert make_web().fetch(site.serve("/", response("Hi")), "a").unwrap().text == "Hi"
    assert "not valid" in failure(make_web, Server(trustme.CA().issue_cert("127.0.0.1")))


def test_a_handshake_in_short_steps_outlasts_them(site, make_web, monkeypatch, tmp_path):
    def slow(*_):
        site.stopped.wait(0.5)

    monkeypatch.setattr(trust, "_PLATFORM", "win32")
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    site.tls.sni_callback = slow
    url = site.serve("/", response("Hi"))
    assert make_web().fetch(url, "a").unwrap().text == "Hi"
    assert make_web(timeout=0.3).fetch(url, "a").failure().code == "timeout"
