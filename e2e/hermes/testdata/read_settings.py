"""Print the mode and the time to answer that Hermes itself reads in each home that is named."""

import os
import sys

from hermes_cli.env_loader import load_hermes_dotenv
from tools import approval

settings = sys.modules.get("tools.approval_context", approval)
clean = dict(os.environ)
for home in sys.argv[1:]:
    os.environ.clear()
    os.environ.update(clean, HERMES_HOME=home, HERMES_MANAGED_DIR=home + "/managed")
    load_hermes_dotenv(hermes_home=home)
    yolo = approval.is_truthy_value(os.environ.get("HERMES_YOLO_MODE", ""))
    sys.stdout.write(f"{'off' if yolo else settings._get_approval_mode()} {settings._get_approval_timeout()}\n")
