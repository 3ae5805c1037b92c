name: assent
version: 0.1.1
description: Puts approvals, passwords, secrets and questions on your phone, and brings the answers back.
