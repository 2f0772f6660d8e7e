"""GitHub's API: one origin, and a bounded number of retries."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from pydantic import TypeAdapter, ValidationError

_T = TypeVar("_T")

_ATTEMPTS = 4
_PATIENCE_SECONDS = 90
"""For all of a job's waits and failed calls together: enough for one secondary rate limit."""
_TIMEOUT_SECONDS = 15
_MOST_REDIRECTS = 3
_MOST_PAGES = 200


class ApiError(Exception):
    """A call failed. The message never holds the token."""


class Refused(ApiError):
    """The token may not do this, or what it names is gone."""


class _Transient(ApiError):
    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Api:
    def __init__(self, url: str, token: str) -> None:
        self._url = url.rstrip("/")
        self._token = token
        self._patience: float = _PATIENCE_SECONDS
        self._session = requests.Session()
        # As a plain header, the token would lose to an entry in .netrc.
        self._session.auth = self._authorise
        self._session.headers.update(
            {
                "Accept": "application/vnd.github+json",
                "User-Agent": "smelt",
                "X-GitHub-Api-Version": "2022-11-28",
            }
        )

    def get(self, path: str, shape: type[_T]) -> _T:
        return _parse(self.retrying(lambda: self._request("GET", self._url + path)), shape)

    def get_pages(self, path: str, shape: type[_T]) -> Iterator[_T]:
        url = f"{self._url}{path}?per_page=100"
        for _ in range(_MOST_PAGES):
            page = self.retrying(partial(self._request, "GET", url))
            yield _parse(page, shape)
            if "next" not in page.links:
                return
            url = page.links["next"]["url"]
        raise ApiError(f"{path} has more than {_MOST_PAGES} pages")

    def query(self, graphql_url: str, query: str, shape: type[_T]) -> _T:
        reply = self.retrying(lambda: self._request("POST", graphql_url, {"query": query}))
        return _parse(reply, shape)

    def write(self, method: str, path: str, body: dict[str, str] | None = None) -> None:
        """Send once. Call this inside `retrying`, after reading whether it is still needed."""
        self._request(method, self._url + path, body)

    def retrying(self, action: Callable[[], _T]) -> _T:
        """Repeat an action that meets a rate limit, a server error or a lost connection."""
        attempt = 0
        while True:
            started = time.monotonic()
            try:
                return action()
            except _Transient as error:
                wait = 0.25 * 3**attempt if error.wait is None else max(error.wait, 0)
                self._patience -= wait + time.monotonic() - started
                attempt += 1
                if attempt == _ATTEMPTS or self._patience < 0:
                    raise ApiError(f"{error}; gave up after {attempt} attempt(s)") from None
                time.sleep(wait)

    def _request(self, method: str, url: str, body: object = None) -> requests.Response:
        # requests would follow a redirected POST with a GET, and report success.
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._send(method, url, body)
            if not response.is_redirect:
                break
            url = urljoin(url, response.headers["Location"])
        if response.status_code in (200, 201, 204):
            return response
        raise self._failure(response)

    def _send(self, method: str, url: str, body: object) -> requests.Response:
        if urlsplit(url)[:2] != urlsplit(self._url)[:2]:
            raise Refused("the token is not sent outside the origin of GITHUB_API_URL")
        try:
            return self._session.request(
                method, url, json=body, timeout=_TIMEOUT_SECONDS, allow_redirects=False
            )
        # The text of these errors can quote a header, so only their names are kept.
        except ValueError as error:
            message = f"GITHUB_API_URL or GITHUB_TOKEN is malformed ({type(error).__name__})"
            raise ApiError(message) from None
        except requests.RequestException as error:
            raise _Transient(f"no reply from GitHub ({type(error).__name__})") from None

    def _failure(self, response: requests.Response) -> ApiError:
        status = response.status_code
        message = f"GitHub answered {status}: {response.text.replace(self._token, '***')[:200]}"
        if status >= 500:
            return _Transient(message)
        if status in (403, 429) and (wait := _rate_limit_wait(response)) is not None:
            return _Transient(message, wait)
        return Refused(message) if status in (403, 404) else ApiError(message)

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def _rate_limit_wait(response: requests.Response) -> float | None:
    """The seconds that GitHub asks for, or None if this refusal is no rate limit."""
    retry_after = response.headers.get("retry-after", "")
    reset = response.headers.get("x-ratelimit-reset", "")
    is_spent = response.headers.get("x-ratelimit-remaining") == "0"
    if retry_after.isdecimal():
        return int(retry_after)
    if is_spent and reset.isdecimal():
        return int(reset) - time.time()
    if is_spent or response.status_code == 429 or "rate limit" in response.text.lower():
        return 60
    return None


def _parse(response: requests.Response, shape: type[_T]) -> _T:
    try:
        return TypeAdapter(shape).validate_json(response.content)
    except ValidationError:
        raise ApiError("the reply is not GitHub's; check GITHUB_API_URL") from None
