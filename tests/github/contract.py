"""GitHub's published OpenAPI description, as the judge of every request and reply.

The stand-in keeps only the fields that smelt reads. Here they are laid over the description's own
example, so that smelt is also run against replies of full size.
"""

import json
from dataclasses import replace

from openapi_schema_validator import OAS30Validator

# GitHub's prose documents these for every operation, so the description does not list them on each.
_ANYWHERE = {401, 403, 404}


class Contract:
    def __init__(self, path):
        self._spec = json.loads(path.read_bytes())

    def check_request(self, request):
        if request.route == "/graphql":  # Not part of the REST description.
            return []
        operation = self._operation(request)
        if not operation:
            return [f"{request.method} {request.path} is not an operation"]
        known = {self._resolve(parameter)["name"] for parameter in operation.get("parameters", [])}
        problems = [f"unknown parameter {name}" for name in request.query.keys() - known]
        if not {"user-agent", "x-github-api-version"} <= request.headers.keys():
            problems.append("a required header is missing")
        if "requestBody" in operation:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            return problems + self._errors(request.body, schema)
        return problems + (["unexpected body"] if request.body else [])

    def complete(self, request, reply):
        content = self._content(request, reply)
        if reply.status >= 300 or not content:
            return reply
        example = self._resolve(next(iter(content["examples"].values())))["value"]
        return replace(reply, body=_overlay(example, reply.body))

    def check_reply(self, request, reply):
        operation = self._operation(request)
        if not operation:
            return []
        if content := self._content(request, reply):
            return self._errors(reply.body, content["schema"])
        if reply.status in _ANYWHERE:
            return self._errors(reply.body, {"$ref": "#/components/schemas/basic-error"})
        listed = str(reply.status) in operation["responses"] and reply.body is None
        return [] if listed else [f"{request.method} {request.route} never answers {reply.status}"]

    def _operation(self, request):
        return self._spec["paths"].get(request.route, {}).get(request.method.lower(), {})

    def _content(self, request, reply):
        response = self._operation(request).get("responses", {}).get(str(reply.status), {})
        return self._resolve(response).get("content", {}).get("application/json")

    def _resolve(self, node):
        if "$ref" not in node:
            return node
        *_, section, name = node["$ref"].split("/")
        return self._spec["components"][section][name]

    def _errors(self, value, schema):
        validator = OAS30Validator(schema | {"components": self._spec["components"]})
        return [f"{each.json_path}: {each.message[:200]}" for each in validator.iter_errors(value)]


def _overlay(example, ours):
    if isinstance(ours, list):
        return [_overlay(example[0], item) for item in ours]
    if isinstance(ours, dict):
        return example | {key: _overlay(example.get(key), value) for key, value in ours.items()}
    return ours
