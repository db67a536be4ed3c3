"""Values for the chart that between them take every branch."""

from pathlib import Path

import yaml

EVERY_OPTION = yaml.safe_load(Path(__file__).with_name("every-option.yaml").read_text())
BRING_YOUR_OWN = {
    "gpu": {"enabled": False},
    "replicas": 3,
    "data": {"existingClaim": "archive"},
    "auth": {"existingSecret": "mine", "existingTokenKey": "password"},
    "haproxy": {"enabled": False},
    "ingress": {"enabled": True, "host": "scans.example"},
    "serviceMonitor": {"enabled": True},
}
SETTINGS = {"defaults": {}, "every-option": EVERY_OPTION, "bring-your-own": BRING_YOUR_OWN}
