name: assent
version: 0.2.0
description: Puts approvals, passwords, secrets and questions on your phone, and brings the answers back.
