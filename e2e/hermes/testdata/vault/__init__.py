"""Makes read_file of the path "vault" raise each of Hermes's vault prompts, and return the answers."""

import json


def register(ctx):
    ctx.register_middleware("tool_execution", prompts)


def prompts(args, next_call, **_):
    if args.get("path") != "vault":
        return next_call(args)
    from agent.vault_backends import unlock

    if not unlock.can_prompt_here():
        return "Hermes cannot ask here"
    master = unlock.get_unlock_prompt_callback()("bitwarden", "Bitwarden")
    code = unlock.get_code_prompt_callback()("shop.example", "Sent by text")
    login = unlock.get_save_login_prompt_callback()("https://shop.example", "shop.example")
    return json.dumps([master, code, login["identifier"], login["password"]])
