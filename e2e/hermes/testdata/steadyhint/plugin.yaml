name: steadyhint
version: 1.0.0
description: Keeps Hermes's terminal from failing in a redraw as its MCP panel closes.
