# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""hwcnt doctor, on sysfs trees."""

import os

from table import Row, findings_of

CARD, OURS = ("mlx5_0", "mlx5_core"), ("hwcnt0", "hwcnt")
WANTS_ONE = "[interface eth0]\n"


def host(*devices, modules=(), config="", has_agent=False):
    def build(root):
        files = {"hwcnt.conf": config, "class/net/lo/type": "772"}
        files |= {f"module/{module}/refcnt": "0" for module in modules}
        for name, hardware in devices:
            files[f"class/infiniband/{name}/hca_type"] = hardware
            files[f"class/infiniband/{name}/ports/1/state"] = "4: ACTIVE"
        if has_agent:
            files["class/infiniband_mad/umad0/ibdev"] = OURS[0]
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(f"{text}\n")
        return findings_of("doctor", "--sysfs", root, "--config", root / "hwcnt.conf",
                           env=os.environ | {"RDMAV_DRIVERS": "hwcnt"})

    return build


ROWS = [
    Row("a hwcnt device is configured, and there is no module", "device_unusable", "critical", "host",
        host(CARD, config=WANTS_ONE), host(CARD, config="[device mlx5_*]\nexpect = up\n")),
    Row("a hwcnt device is configured, and was not made", "device_unusable", "critical", "host",
        host(CARD, modules=["hwcnt"], config=WANTS_ONE),
        host(CARD, OURS, modules=["hwcnt"], config=WANTS_ONE), says="hwcnt apply"),
    Row("a typo keeps a hwcnt device from being made", "device_unusable", "critical", "host",
        host(CARD, modules=["hwcnt"], config="[interfce eth0]\n"), host(CARD, modules=["hwcnt"]),
        says="configuration"),
    Row("the RDMA CM has only a hwcnt device for 127.0.0.1", "mistaken_for_card", "warning", "host",
        host(OURS, modules=["hwcnt", "rdma_cm"], has_agent=True),
        host(CARD, OURS, modules=["hwcnt", "rdma_cm"], has_agent=True), says="RDMA CM takes hwcnt0"),
]
