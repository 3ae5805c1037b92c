name: holdup
version: 1.0.0
description: Asks about chosen tool calls.
