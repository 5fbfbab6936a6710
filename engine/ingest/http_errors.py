"""Describes failed HTTP requests to the operator."""

import httpx


def describe_http_error(error: Exception) -> str:
    """Return a user-facing description of the httpx exception `error`."""
    match error:
        case httpx.HTTPStatusError(response=response):
            return f"the server answered {response.status_code} {response.reason_phrase}"
        case httpx.TimeoutException():
            return "the server did not answer in time"
        case httpx.RemoteProtocolError() | httpx.ReadError():
            return "the connection broke off"
        case httpx.ConnectError() if "CERTIFICATE_VERIFY_FAILED" in str(error):
            return f"the server's TLS certificate is not trusted ({error})"
        case httpx.ConnectError():
            return f"there is no connection ({error})"
    return str(error)
