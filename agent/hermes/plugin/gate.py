"""Has every tool call checked, and carries the answer out: the guard, the owners' rules and the safety net.

A command is held inside Hermes's own check of it. There its text is final, Hermes's hardline list has
had its say, and a prompt that Hermes raises by itself can stand for ours. Other tools are held before they start.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import cards, hermes, lend, ownprompt, subjects
from .call import Call
from .check import Check
from .link import contained
from .mirror import Mirror
from .wire import Json

NO_RETRY = "Do not retry it, and do not try to reach the same result in another way. Tell the user what you need."


class Gate:
    """Its methods return why a call is refused, or nothing if it may go on."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._held_by_hermes: set[str] = set()

    def before(self, call: Call) -> str:
        """Check a call that is about to start."""
        with contained("to join Hermes's checks"):
            self._join(call.tool)
        self._check(call)
        if call.check and (call.check.action == "deny" or call.tool not in self._held_by_hermes):
            return self._carry_out(call, call.check)
        return ""

    def _join(self, tool: str) -> None:
        """Wrap Hermes's own check of a tool, once Hermes has loaded it."""
        part = hermes.TOOL_CHECKS.get(tool)
        if not part or tool in self._held_by_hermes or not (module := part.find()):
            return
        self._held_by_hermes.add(tool)
        name = part.attributes[0]
        setattr(module, name, self._around_check(getattr(module, name), tool))
        if tool == "terminal" and (table := hermes.PROMPTS.find()):
            table.detect_dangerous_command = self._around_patterns(table.detect_dangerous_command)

    def _check(self, call: Call) -> None:
        with contained("to check a tool call"):
            ask = self._mirror.identify(call, {"kind": "approval", **subjects.of(call)})
            earlier, answer = call.check, self._mirror.host.check(ask)
            call.check = check = Check(ask, answer or {})
            # If the mode cannot be read, the call stays stopped.
            check.stops = check.action == "ask"
            check.approved = bool(earlier and earlier.approved and earlier.text == check.text)
            if check.stops and not check.binding:
                check.stops = not (ownprompt.never_asks() or _already_allowed(check))

    def _around_check(self, own: Callable[..., Json], tool: str) -> Callable[..., Json]:
        @functools.wraps(own)
        def checked(text: str, backend: str, *args: Any, **kwargs: Any) -> Json:
            # With no call, this is another profile's, and its own copy of the plugin is further in.
            call = self._mirror.here()
            if not call or call.tool != tool:
                return own(text, backend, *args, **kwargs)
            # Desktop checks a batch once ahead and once in turn, and another plugin may have changed the text.
            if not call.check or call.check.seen or text != call.args.get("command", call.args.get("code")):
                self._check(call)
            check, result = call.check, {"approved": True, "message": None}
            if not check:
                return own(text, backend, *args, **kwargs)
            if check.action != "deny":
                result = self._hermes_check(call, check, lambda: own(text, backend, *args, **kwargs))
            if not result.get("approved") or hermes.preparing_batch():
                return result
            if refusal := self._carry_out(call, check):
                return {"approved": False, "message": refusal}
            return {"description": check.why, **result, "user_approved": True} if check.approved else result

        return checked

    def _hermes_check(self, call: Call, check: Check, own: Callable[[], Json]) -> Json:
        """Run Hermes's own check. What it would refuse for want of a person may be left for a device."""
        for_devices = False
        with contained("to see who attends a run"):
            for_devices = check.ask_unattended and bool(self._job(call)) and not ownprompt.never_asks()
        check.seen, check.hides_flag = True, for_devices or check.action == "allow"
        result = own()
        with contained("to read Hermes's check"):
            if for_devices and result.get("pattern_key") == "execute_code" and result.get("outcome") == "blocked":
                check.hidden_flag, result = "a script, which can do anything", {"approved": True, "message": None}
            elif for_devices and result.get("approved") and call.tool == "terminal":
                # Where unattended runs may do anything, Hermes has not tried its patterns.
                hermes.try_patterns(check.text)
            elif result.get("user_approved") and check.stops and not self._job(call):
                check.approved = True
                if check.announced_with:
                    ownprompt.remember(check.choice, [cover["key"] for cover in check.beyond_pattern()])
        return result

    def _around_patterns(self, own: Callable[[str], tuple[bool, Any, Any]]) -> Callable[[str], tuple[bool, Any, Any]]:
        @functools.wraps(own)
        def detect(command: str) -> tuple[bool, Any, Any]:
            flagged, key, description = own(command)
            call = self._mirror.here()
            check = call.check if call and flagged else None
            if check and check.hides_flag:
                check.hidden_flag = "" if ownprompt.allowed([key]) else description
                return False, None, None
            if check and check.stops:
                # One prompt gives both reasons, so that its Always covers no more than it says.
                check.announced_with = key
                return True, key, f"{description}; {check.description}"
            return flagged, key, description

        return detect

    def _carry_out(self, call: Call, check: Check) -> str:
        refusal = f"BLOCKED: {check.why}, and nobody could be asked." if check.stops or check.hidden_flag else ""
        if check.action == "deny":
            refusal = f"BLOCKED: {check.why}. {NO_RETRY}"
        with contained("to hold a tool call"):
            if check.action == "deny":
                self._report(check, "blocked", check.description)
            elif check.action == "allow":
                refusal = ""
                if check.hidden_flag or check.covers:
                    self._report(check, "automatic", check.why)
            elif refusal:
                refusal = "" if check.approved else self._ask(call, check)
        return refusal

    def _ask(self, call: Call, check: Check) -> str:
        job = self._job(call)
        if not job:
            answer = ownprompt.ask(check.shown(call.args), check.description, check.keys)
            ownprompt.remember(answer.choice, check.keys)
            choice, call.note = answer.choice, call.note or answer.note
        elif check.binding or check.ask_unattended or job == ownprompt.DELEGATED:
            choice = self._ask_devices(call, check, job)
        else:
            self._report(
                check, "automatic", f"Nobody attends this run, or the safety net would have asked: {check.reason}", job
            )
            return ""
        check.approved = choice in ownprompt.APPROVING
        ending = "The user denied it" if choice == "deny" else "Nobody approved it"
        return "" if check.approved else f"BLOCKED: {check.description} {ending}. {NO_RETRY}"

    def _ask_devices(self, call: Call, check: Check, job: str) -> str:
        why = check.hidden_flag or check.why
        card = cards.approval(call, check.shown(call.args), why, [], ("once", "deny"))
        choice = lend.approval(self._mirror, call, {**card, "chat": job})
        if not call.asked:
            self._report(check, "blocked", f"No device could be asked. {check.description}", job)
        return choice

    def _job(self, call: Call) -> str:
        return ownprompt.unattended_job(self._mirror.profiles.ctx, call.session)

    def _report(self, check: Check, event: str, detail: str, job: str = "") -> None:
        self._mirror.reports.add({**check.ask, **check.for_record(), **({"chat": job} if job else {})}, event, detail)


def _already_allowed(check: Check) -> bool:
    """Report whether each danger is allowed: by its own key, or by Hermes's patterns for the commands that show it."""
    for cover in check.covers:
        cover["patterns"] = [hermes.pattern_of(command) for command in cover.get("commands", ())]
    return bool(check.keys) and all(
        ownprompt.allowed([cover["key"]]) or ownprompt.allowed(cover["patterns"]) for cover in check.covers
    )
