"""Turns Hermes's prompts into requests for the host, and the host's answers into values for Hermes."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

from . import hermes, subjects, values
from .call import Call
from .sudo import problem as sudo_problem
from .wire import VALUE_FIELD, Json

APPROVAL_CHOICES = ("once", "session", "always", "deny")


def approval(call: Call, shown: str, why: str, covers: list[str], offered: Iterable[str]) -> Json:
    """Return an approval of exactly what the call would do."""
    if hermes.ONE_CALL_PATTERN in covers:
        covers, offered = [], ("once", "deny")
    subject = subjects.to_show(call, shown or why)
    checked = call.check.on_card(why, covers) if call.check else {}
    # For some tools Hermes knows more than the arguments say, such as the site of a payment.
    if subject.get("subject") == "tool" and not checked and not shown.startswith(hermes.STOCK_PROMPTS):
        why = f"{why}\n{shown}"
    return {
        **subject,
        "kind": "approval",
        "why": why,
        "covers": covers,
        "choices": [choice for choice in offered if choice in APPROVAL_CHOICES],
        "takes_note": True,
        **checked,
    }


def sudo(call: Call) -> Json:
    """Return a request for the sudo password."""
    fate = "Hermes gives it to sudo, and keeps it in memory for this session."
    return {"kind": "sudo", "text": call.command(), "fate": fate, "problem": sudo_problem(call)}


def secret(call: Call, name: str, prompt: str, about: Json | None) -> Json:
    """Return a request for a secret that a skill needs."""
    about = about or {}
    skill = f"The skill {about['skill_name']} needs it." if about.get("skill_name") else ""
    fate, limits = f"Hermes saves it in {call.within(hermes.home)}/.env.", values.IN_ENV_FILE
    if call.tool in hermes.ONE_OFF_SECRETS:
        fate, limits = "Hermes uses it for this step, and does not save it.", []
    return {**_secret(name, prompt, fate), "why": f"{skill} {about.get('help') or ''}", "value_limits": limits}


def vault_unlock(vault: str) -> Json:
    """Return a request for the password of a password manager."""
    return _secret(f"{vault} master password", f"Unlock {vault}", f"Hermes unlocks {vault} with it for this session.")


def vault_code(site: str, hint: str) -> Json:
    """Return a request for a one-time code."""
    site = site or "a site"
    return _secret("Verification code", hint or f"The code for {site}", f"Hermes types it into {site}, once.")


def vault_login(site: str, origin: str, parts: Iterable[str]) -> Json:
    """Return a request for the identifier, the password or both of a login."""
    prompts = {"identifier": "User name or email", "password": "Password"}
    fields = [{"name": p, "prompt": prompts[p], "required": True, "secret": p == "password"} for p in parts]
    fate = f"Hermes saves it in its vault, and signs in to {origin} with it."
    return {**_secret(f"Login for {site}", f"Your login for {origin}", fate), "fields": fields}


def _secret(name: str, prompt: str, fate: str) -> Json:
    return {"kind": "secret", "name": name, "text": prompt, "fate": fate, "value_limits": values.TYPED}


def value(answer: Json, field: str = VALUE_FIELD) -> str:
    """Return a password or secret. Hermes treats an empty value as a skip."""
    return str(answer.get("values", {}).get(field, "")) if answer["choice"] == "answer" else ""


def _questions(prompt: Json) -> list[Json]:
    return list(prompt.get("questions") or [prompt])


def question(prompt: Json) -> Json:
    """Return a request for a question or a batch. Hermes has already turned each choice into text."""
    questions = [
        {
            "text": str(q.get("question", "")),
            "choices": list(map(str, q.get("choices") or ())),
            "multi": bool(q.get("multi_select")),
        }
        for q in _questions(prompt)
    ]
    return {"kind": "question", "questions": questions}


def replies(prompt: Json, answer: Json) -> dict[Any, str]:
    """Return the reply to each question by its id, which is None for a single question. An empty reply is a skip."""
    given = answer.get("replies") or []
    result = {}
    for i, q in enumerate(_questions(prompt)):
        picked = given[i] if i < len(given) and given[i] else []
        result[q.get("qid")] = (
            json.dumps(picked, ensure_ascii=False) if picked and q.get("multi_select") else "".join(picked)
        )
    return result


def reply(prompt: Json, answer: Json) -> str:
    """Return the reply to a single question."""
    return next(iter(replies(prompt, answer).values()))
