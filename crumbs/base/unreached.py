"""Says why a request got no reply. The fault may lie with the certificate, the proxy or the server."""

from __future__ import annotations

import re
import ssl
import sys

from crumbs.base.proxies import without_login
from crumbs.base.text import one_line, shorten

_LONGEST_CAUSE = 200
# These are OpenSSL's codes for a certificate that fails its check.
_UNKNOWN_AUTHORITY = (2, 18, 19, 20, 21)
_OUT_OF_DATE = (9, 10)
_WRONG_NAME = (62, 64)
# http.client reports a proxy's refusal only in the text of an OSError.
_REFUSED_TUNNEL = re.compile(r"Tunnel connection failed: (\d{3})")
_PYTHON_ORG_ON_MACOS = "/Library/Frameworks/Python.framework/"


class ProxyDown(OSError):
    """The proxy gave no connection."""


def explain(place: str, proxy: str, error: Exception) -> str:
    """Returns one sentence with the cause and the remedy."""
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = error.verify_message.rstrip(".")
        return f"The certificate of {place} was refused ({cause}); {_certificate_remedy(error.verify_code)}."
    cause = cause_of(error)
    status = tunnel_status(error)
    if status == 407:
        return login_refused(proxy)
    if status:
        remedy = "check the URL and what the proxy allows, or list the host in NO_PROXY"
        return f"The proxy {without_login(proxy)} answered {status} when asked for {place}; {remedy}."
    if isinstance(error, ProxyDown):
        remedy = "check that it runs, correct HTTPS_PROXY or ALL_PROXY, or list the host in NO_PROXY"
        return f"The proxy {without_login(proxy)} gave no connection to {place} ({cause}); {remedy}."
    if proxy:
        return f"Cannot reach {place} through the proxy {without_login(proxy)} ({cause}); check both."
    if isinstance(error, ssl.SSLError):
        return f"No secure connection to {place} could be made ({cause}); check that it speaks HTTPS on that port."
    return f"Cannot reach {place} ({cause}); check the URL and that the server runs."


def cause_of(error: Exception) -> str:
    message = getattr(error, "strerror", "") or str(error)
    return shorten(one_line(message), _LONGEST_CAUSE) or type(error).__name__


def tunnel_status(error: Exception) -> int | None:
    """Returns the status with which a proxy refused to pass a connection on, if that is what happened."""
    match = _REFUSED_TUNNEL.match(str(error))
    return int(match[1]) if match else None


def login_refused(proxy: str) -> str:
    remedy = "give a name and password that it accepts in its variable, as http://NAME:PASSWORD@HOST:PORT"
    return f"The proxy {without_login(proxy)} asks for a login (407); {remedy}."


def unusable_proxy(proxy: str) -> str:
    remedy = "set HTTPS_PROXY to an http:// proxy, with any password percent-encoded, or list the host in NO_PROXY"
    return f"The proxy {without_login(proxy)} cannot be used; {remedy}."


def _certificate_remedy(code: int) -> str:
    if code in _WRONG_NAME:
        return "it is for another host, so put the name that it was issued for in the URL"
    if code in _OUT_OF_DATE:
        return "check this machine's clock, or have the server's owner renew it"
    if code not in _UNKNOWN_AUTHORITY:
        return "have the server's owner replace it"
    remedy = "set SSL_CERT_FILE to a PEM file that holds the authority that signed it"
    # OpenSSL says nothing when that variable names a file of no use. `cafile` is the one in use, if it exists.
    paths = ssl.get_default_verify_paths()
    if paths.cafile is None:
        remedy += " (if it is set already, the file that it names does not exist)"
    elif paths.cafile != paths.openssl_cafile:
        return f"{remedy} (it names {paths.cafile}, which does not)"
    if sys.base_prefix.startswith(_PYTHON_ORG_ON_MACOS):  # This Python comes with no authorities at all.
        folder = f"/Applications/Python {sys.version_info.major}.{sys.version_info.minor}"
        return f'run "{folder}/Install Certificates.command", or {remedy}'
    return remedy
