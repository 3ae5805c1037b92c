"""Applies the guard, the owners' rules and the safety net to every tool call.

A command is held inside Hermes's own check of it, for three reasons: its text is final there, Hermes has
already refused what it never runs, and if Hermes asks about the command anyway, no second prompt is needed.
Other tools are held before they start.
"""

from __future__ import annotations

import functools
import sys
import threading
from collections.abc import Callable
from typing import Any

from . import cards, deviceonly, hermes, ownprompt, smart, subjects
from .call import Call
from .check import Check, unchecked
from .link import contained
from .mirror import Mirror
from .wire import Json

NO_RETRY = "Do not retry it, and do not try to reach the same result in another way. Tell the user what you need."

# Each profile has its own copy of the plugin, and all the copies wrap the same functions. So they share one lock.
_WRAPPING: threading.Lock = vars(sys).setdefault("_assent_wrapping_lock", threading.Lock())


class Gate:
    """Checks tool calls, and holds or refuses them as the answer says."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._wrapped_tools: set[str] = set()
        self._wrapped_reviewer = False

    def check(self, call: Call) -> Check:
        """Ask what is to happen to a call, and keep the answer in the call. A failed check stops the call."""
        earlier, check = call.check, None
        with contained("to check a tool call"):
            ask = self._mirror.identify(call, {"kind": "approval", **subjects.to_check(call)})
            check = Check(ask, self._mirror.host.check(ask) or {})
            # If reading the mode fails here, the call stays stopped.
            if check.stops and not check.binding:
                check.stops = not (ownprompt.never_asks() or _already_allowed(check))
        if not check:
            ask = {"kind": "approval", "source": "hermes", **subjects.as_tool(call, call.args)}
            check = Check(ask, unchecked("Hermes's log says where the plugin failed."))
        check.approved = bool(earlier and earlier.approval_extends_to(check))
        call.check = check
        return check

    def refusal(self, call: Call, check: Check) -> str:
        """Return why a call must not start, or an empty string. This waits for a person if the check says so."""
        with contained("to wrap Hermes's checks"), _WRAPPING:
            self._wrap(call.tool)
        held_later = check.action != "deny" and call.tool in self._wrapped_tools
        return "" if held_later else self._carry_out(call, check)

    def _wrap(self, tool: str) -> None:
        """Wrap Hermes's reviewer and its own check of a tool, as soon as Hermes has loaded each."""
        self._wrapped_reviewer = self._wrapped_reviewer or smart.wrap_reviewer(self._mirror)
        part = hermes.TOOL_CHECKS.get(tool)
        if not part or tool in self._wrapped_tools or not (module := part.find()):
            return
        name = part.attributes[0]
        setattr(module, name, self._around_check(getattr(module, name), tool))
        self._wrapped_tools.add(tool)
        if tool == "terminal" and (table := hermes.PROMPTS.find()):
            table.detect_dangerous_command = self._around_patterns(table.detect_dangerous_command)

    def _around_check(self, own: Callable[..., Json], tool: str) -> Callable[..., Json]:
        @functools.wraps(own)
        def checked(text: str, backend: str, *args: Any, **kwargs: Any) -> Json:
            # A call that this copy of the plugin does not know is another profile's, whose copy has its own wrapper.
            call = self._mirror.current_call()
            if not call or not call.check or call.tool != tool:
                return own(text, backend, *args, **kwargs)
            check, result = call.check, {"approved": True, "message": None}
            # Another plugin may have rewritten the call. And Desktop checks each command of a batch twice:
            # before the batch starts, and again when the command's turn comes.
            if call.take_final_arguments(text) or check.seen_by_hermes:
                check = self.check(call)
            if check.action != "deny":
                result = self._hermes_check(call, check, lambda: own(text, backend, *args, **kwargs))
            if not result.get("approved") or hermes.preparing_batch():
                return result
            if refusal := self._carry_out(call, check):
                return {"approved": False, "message": refusal}
            return {"description": check.why, **result, "user_approved": True} if check.approved else result

        return checked

    def _hermes_check(self, call: Call, check: Check, own: Callable[[], Json]) -> Json:
        """Run Hermes's own check. In an unattended run, a call that Hermes would refuse may go to a device instead."""
        for_devices = False
        with contained("to see who attends a run"):
            for_devices = check.ask_unattended and bool(self._job(call)) and not ownprompt.never_asks()
        check.seen_by_hermes, check.hides_flag = True, for_devices or check.action == "allow"
        result = own()
        # In a batch, Hermes repeats an approval that was given before this check was made. Such an approval did
        # not cover what this check has found, and it leaves check.choice empty.
        approved_just_now = result.get("user_approved") and check.choice in ownprompt.APPROVING
        with contained("to read Hermes's check"):
            if for_devices and result.get("pattern_key") == "execute_code" and result.get("outcome") == "blocked":
                check.hidden_flag, result = "a script, which can do anything", {"approved": True, "message": None}
            elif for_devices and result.get("approved") and call.tool == "terminal":
                # If unattended runs may do anything, Hermes has approved the command without trying its patterns.
                hermes.try_patterns(check.text)
            elif approved_just_now and check.stops and not self._job(call):
                check.approved = True
                if check.announced_with:
                    ownprompt.remember(check.choice, [cover["key"] for cover in check.beyond_pattern()])
        return result

    def _around_patterns(self, own: Callable[[str], tuple[bool, Any, Any]]) -> Callable[[str], tuple[bool, Any, Any]]:
        @functools.wraps(own)
        def detect(command: str) -> tuple[bool, Any, Any]:
            flagged, key, description = own(command)
            call = self._mirror.current_call()
            check = call.check if call and flagged else None
            if check and check.hides_flag:
                check.hidden_flag = "" if ownprompt.allowed([key]) else description
                return False, None, None
            if check and check.stops:
                # The one prompt gives both reasons, so that Always covers nothing that the prompt did not name.
                check.announced_with = key
                return True, key, f"{description}; {check.description}"
            return flagged, key, description

        return detect

    def _carry_out(self, call: Call, check: Check) -> str:
        """Act on a check, and return why the call is refused, or an empty string. A fault leaves it refused."""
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
        choice = deviceonly.approval(self._mirror, call, {**card, "chat": job})
        if not call.asked:
            self._report(check, "blocked", f"No device could be asked. {check.description}", job)
        return choice

    def _job(self, call: Call) -> str:
        return ownprompt.unattended_job(self._mirror.profiles.ctx, call.session)

    def _report(self, check: Check, event: str, detail: str, job: str = "") -> None:
        self._mirror.reports.add({**check.ask, **check.for_record(), **({"chat": job} if job else {})}, event, detail)


def _already_allowed(check: Check) -> bool:
    """Report whether each danger is allowed: by its own key, or by the Hermes patterns that match its commands."""
    for cover in check.covers:
        cover["patterns"] = [hermes.pattern_of(command) for command in cover.get("commands", ())]
    return bool(check.keys) and all(
        ownprompt.allowed([cover["key"]]) or ownprompt.allowed(cover["patterns"]) for cover in check.covers
    )
