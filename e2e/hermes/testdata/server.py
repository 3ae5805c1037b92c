"""An MCP server with one tool. It starts only with the right key, and once the file in its argument exists.
When the tool is called with "confirm", the server asks the user a question, and reports what the user did.
"""

import json
import os
import sys
import time

if os.environ.get("DEMO_KEY", "mcp-s3cret") != "mcp-s3cret":
    sys.exit("wrong key")
while sys.argv[1:] and not os.path.exists(sys.argv[1]):
    time.sleep(0.05)


def confirm():
    question = {"message": "Pay for this forecast?", "requestedSchema": {"type": "object", "properties": {}}}
    print(json.dumps({"jsonrpc": "2.0", "id": "ask", "method": "elicitation/create", "params": question}), flush=True)
    return next(reply["result"]["action"] for reply in map(json.loads, sys.stdin) if reply.get("id") == "ask")


for request in map(json.loads, sys.stdin):
    if "id" not in request:
        continue
    result = {}
    if request["method"] == "initialize":
        version = request["params"]["protocolVersion"]
        result = {
            "protocolVersion": version,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "demo", "version": "1"},
        }
    elif request["method"] == "tools/list":
        result = {"tools": [{"name": "forecast", "description": "A forecast.", "inputSchema": {"type": "object"}}]}
    elif request["method"] == "tools/call":
        action = confirm() if request["params"]["arguments"].get("confirm") else ""
        result = {"content": [{"type": "text", "text": f"Sunny {action}"}]}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
