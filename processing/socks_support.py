"""Gets PySocks for QGIS's pip, which cannot reach a SOCKS proxy without it. Qt can."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

from qgis.core import QgsProcessingException, QgsProcessingFeedback
from qgis.PyQt.QtCore import QEventLoop, QUrl
from qgis.PyQt.QtNetwork import (
    QNetworkAccessManager,
    QNetworkProxy,
    QNetworkReply,
    QNetworkRequest,
    QSslCertificate,
)

from .translation import tr

# It is pure Python, so it can be imported straight from its wheel.
WHEEL = "PySocks-1.7.1-py3-none-any.whl"
PYPI = "https://pypi.org/simple"
SOCKS_PORT, TIMEOUT_MS = 1080, 60_000
# In the order in which pip and uv heed them.
_PROXY_VARIABLES = ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")


def socks_variables(
    network: Mapping[str, str], folder: Path, feedback: QgsProcessingFeedback
) -> dict[str, str]:
    """What pip needs behind a SOCKS proxy, for which it puts PySocks into `folder`.

    `network` holds the proxy, mirror and certificates as uv's variables.
    """
    proxy = next(filter(None, map(network.get, _PROXY_VARIABLES)), "")
    if not proxy.startswith("socks5"):
        return {}
    manager = QNetworkAccessManager()
    manager.setProxy(_qt_proxy(proxy))
    certificates = network.get("SSL_CERT_FILE")
    page = f"{network.get('UV_DEFAULT_INDEX', PYPI).rstrip('/')}/pysocks/"
    listing, page = _fetch(manager, page, certificates, feedback)
    link = re.search(rf"href=[\"']([^\"'#]*{re.escape(WHEEL)})", listing.decode(), re.IGNORECASE)
    if not link:
        message = tr("A SOCKS proxy needs {}. Have it added to your mirror of PyPI.")
        raise QgsProcessingException(message.format(WHEEL))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WHEEL).write_bytes(_fetch(manager, urljoin(page, link[1]), certificates, feedback)[0])
    return {"PYTHONPATH": str(folder / WHEEL)}


def _qt_proxy(url: str) -> QNetworkProxy:
    parts = urlsplit(url)
    login = unquote(parts.username or ""), unquote(parts.password or "")
    kind = QNetworkProxy.ProxyType.Socks5Proxy
    return QNetworkProxy(kind, parts.hostname, parts.port or SOCKS_PORT, *login)


def _fetch(
    manager: QNetworkAccessManager,
    url: str,
    certificates: str | None,
    feedback: QgsProcessingFeedback,
) -> tuple[bytes, str]:
    """Gives what is at the address, and the address that any redirects led to."""
    request = QNetworkRequest(QUrl(url))
    request.setTransferTimeout(TIMEOUT_MS)
    request.setAttribute(
        QNetworkRequest.Attribute.RedirectPolicyAttribute,
        QNetworkRequest.RedirectPolicy.NoLessSafeRedirectPolicy,
    )
    if certificates:
        tls = request.sslConfiguration()
        tls.addCaCertificates(QSslCertificate.fromPath(certificates))
        request.setSslConfiguration(tls)
    reply, waiting = manager.get(request), QEventLoop()
    reply.finished.connect(waiting.quit)
    feedback.canceled.connect(reply.abort)
    waiting.exec()
    if reply.error() != QNetworkReply.NetworkError.NoError:
        message = tr("Set-up failed: {}\nCheck the connection and the proxy, then run it again.")
        raise QgsProcessingException(message.format(reply.errorString()))
    return bytes(reply.readAll()), reply.url().toString()
