"""Has Hermes ask about every tool call that has the argument "held", as another plugin's rule would."""


def register(ctx):
    ctx.register_hook("pre_tool_call", ask)


def ask(args, **_):
    return {"action": "approve", "message": "A rule asks"} if args.get("held") else None
