"""Hermes reads some settings only when it starts. These functions update its copies of them from config.yaml."""

from __future__ import annotations

from . import hermes


def refresh_terminal_timeout() -> None:
    """Give the terminal's next approval prompt the time to answer that is set now."""
    copied = getattr(hermes.module("cli"), "CLI_CONFIG", None)
    if isinstance(copied, dict):
        copied["approvals"] = {**(copied.get("approvals") or {}), "timeout": int(hermes.approval_timeout(True))}


def unlisted() -> set[str]:
    """Return the entries that Hermes still allows, though the current profile's allowlist no longer has them."""
    grants = hermes.GRANTS.find()
    # Up to 0.19, all the profiles in a process share the allowlist of the one that it was started with.
    shared = not hasattr(grants, "_permanent_set")
    if not grants or (shared and hermes.invoke("hermes_constants", "get_hermes_home_override")):
        return set()
    with grants._lock:
        allowed = set(hermes.allowlist())
    if not allowed:
        return allowed
    if hasattr(grants, "_read_permanent_allowlist"):
        return allowed.difference(grants._read_permanent_allowlist())
    config = hermes.invoke("hermes_cli.config", "load_config_readonly")
    return set() if config is None else allowed.difference(config.get("command_allowlist") or ())


def forget(entry: str) -> None:
    """Take an entry out of the current profile's allowlist in memory. The caller holds Hermes's lock."""
    hermes.allowlist().discard(entry)
    # From 0.22, Hermes remembers what the file held, and would not save this entry again after the next Always.
    noted = getattr(hermes.GRANTS.find(), "_permanent_baseline_by_home", {})
    noted.get(hermes.invoke("tools.approval", "_baseline_key"), set()).discard(entry)
