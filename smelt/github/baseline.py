"""Which commit an event's change should be compared with."""

from typing import NamedTuple

from smelt.github.checkout import Checkout
from smelt.github.event import Event, MergeGroup, PullRequest, Push
from smelt.project.baseline import unavailable


class Base(NamedTuple):
    commit: str
    branch: str


def find_base(event: Event, checkout: Checkout) -> Base:
    """Choose the baseline, and fetch what the clone lacks of it."""
    match event:
        case PullRequest():
            commit, ref = _pull_request_base(event, checkout), event.base_ref
        case MergeGroup():
            commit, ref = event.base_sha, event.base_ref
        case Push():
            commit, ref = _push_base(event, checkout)
    checkout.require(commit)
    checkout.require_files(commit)
    return Base(commit, ref.removeprefix("refs/heads/") or commit)


def _pull_request_base(pull: PullRequest, checkout: Checkout) -> str:
    if checkout.head == pull.head_sha:
        return checkout.merge_base(pull.base_sha)
    parents = checkout.parents()
    if parents[1:] == [pull.head_sha]:
        # The payload's base can be older than the one that was merged, and would then blame
        # this pull request for other people's changes.
        checkout.require(*parents)
        return parents[0]
    raise unavailable(
        f"the checkout ({checkout.head[:8]}) is neither this pull request's head nor its merge",
        "run on `pull_request`, and leave out the `ref` input of actions/checkout",
    )


def _push_base(push: Push, checkout: Checkout) -> tuple[str, str]:
    is_new = set(push.before) == {"0"}
    if push.ref == f"refs/heads/{push.default_branch}":
        if is_new:
            raise unavailable("this is the repository's first push", "the next will have one")
    elif is_new or push.forced:
        # A rebased branch's old tip lacks the commits that it was rebased onto.
        tip = checkout.branch_tip(push.default_branch)
        return checkout.merge_base(tip), push.default_branch
    return push.before, push.ref
