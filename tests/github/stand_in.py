"""A stateful GitHub on loopback: one repository, one pull request, and scripted faults."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

REPOSITORY = "acme/warehouse"
NUMBER = 7
TOKEN = "ghs_only-the-stand-in-knows-this"
BOT = "github-actions[bot]"

THREAD = "/repos/{owner}/{repo}/issues/{issue_number}/comments"
COMMENT = "/repos/{owner}/{repo}/issues/comments/{comment_id}"
PULL = "/repos/{owner}/{repo}/pulls/{pull_number}"
_ROUTES = {
    THREAD: rf"/repos/{REPOSITORY}/issues/{NUMBER}/comments",
    COMMENT: rf"/repos/{REPOSITORY}/issues/comments/\d+",
    PULL: rf"/repos/{REPOSITORY}/pulls/{NUMBER}",
    "/user": "/user",
    "/graphql": "/graphql",
}


@dataclass
class Request:
    method: str
    route: str | None
    path: str
    query: dict
    headers: dict
    body: dict | None


@dataclass
class Reply:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


def error(status, message="Something went wrong", **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return Reply(status, {"message": message}, headers)


FORBIDDEN = error(403, "Resource not accessible by integration")


class StandIn:
    """Served under /api/v3, as GitHub Enterprise Server is."""

    def __init__(self, contract=None):
        self.comments, self.requests = [], []
        self.head_sha, self.description = "0" * 40, None
        self.login, self.read_only = BOT, False
        self._contract, self._faults, self._ids = contract, [], count(5_000_000_000)
        self.violations = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.api_url, self.graphql_url = f"{self.origin}/api/v3", f"{self.origin}/api/graphql"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add_comment(self, body, login):
        comment = {"id": next(self._ids), "body": body, "user": login and {"login": login}}
        self.comments.append(comment)
        return comment

    def intercept(self, method, route, fault, times=1):
        """Answer with a Reply, or call `fault(serve)`. If that returns None, hang up."""
        self._faults += [(method, route, fault)] * times

    @property
    def comment(self):
        """The body of the token's only comment."""
        [body] = [c["body"] for c in self.comments if c["user"] == {"login": self.login}]
        return body

    @property
    def writes(self):
        return [r.method for r in self.requests if r.method != "GET" and r.route != "/graphql"]

    def handle(self, request):
        self.requests.append(request)
        if self._contract:
            self.violations += self._contract.check_request(request)
        for index, (method, route, fault) in enumerate(self._faults):
            if (method, route) == (request.method, request.route):
                del self._faults[index]
                return fault(lambda: self._serve(request)) if callable(fault) else fault
        return self._serve(request)

    def _serve(self, request):
        reply = self._answer(request)
        if self._contract:
            reply = self._contract.complete(request, reply)
            self.violations += self._contract.check_reply(request, reply)
        return reply

    def _answer(self, request):
        if request.headers.get("authorization") != f"Bearer {TOKEN}":
            return error(401, "Bad credentials")
        if request.route == "/user":
            user = Reply(200, {"login": self.login, "user_view_type": "private"})
            return FORBIDDEN if self.login.endswith("[bot]") else user
        if request.route == "/graphql":
            return Reply(200, {"data": {"viewer": {"login": self.login.removesuffix("[bot]")}}})
        if request.route == PULL:
            pull = {"body": self.description, "head": {"sha": self.head_sha}}
            # The published examples of these two do not fit the published schema.
            return Reply(200, pull | {"labels": [], "requested_teams": []})
        if (request.method, request.route) == ("GET", THREAD):
            return self._page(request)
        return self._write(request) if request.route else error(404, "Not Found")

    def _page(self, request):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))
        link = f'<{self.api_url}{request.path}?per_page={size}&page={page + 1}>; rel="next"'
        headers = {"Link": link} if page * size < len(self.comments) else {}
        return Reply(200, self.comments[(page - 1) * size : page * size], headers)

    def _write(self, request):
        if self.read_only:
            return FORBIDDEN
        if request.body and len(request.body["body"]) > 65_536:
            return error(422, "Body is too long (maximum is 65536 characters)")
        if request.method == "POST":
            return Reply(201, self.add_comment(request.body["body"], self.login))
        for comment in self.comments:
            if request.path.endswith(f"/{comment['id']}"):
                if request.method == "DELETE":
                    self.comments.remove(comment)
                    return Reply(204)
                comment.update(request.body)
                return Reply(200, comment)
        return error(404, "Not Found")


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        url = urlsplit(self.path)
        path = re.sub(r"^/api(/v3|(?=/graphql))", "", url.path)
        routes = (route for route, pattern in _ROUTES.items() if re.fullmatch(pattern, path))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(
            method=self.command,
            route=next(routes, None) if path != url.path else None,
            path=path,
            query=dict(parse_qsl(url.query)),
            headers={name.lower(): value for name, value in self.headers.items()},
            body=json.loads(sent) if sent else None,
        )
        if reply := self.server.github.handle(request):
            content = b"" if reply.body is None else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            for name, value in (reply.headers | {"Content-Length": len(content)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass
