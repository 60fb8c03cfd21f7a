# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""The manifests, against a kube-apiserver."""

import json
import os
import subprocess
import unittest
from pathlib import Path

from harness import TOP, TreeTest, wait_for
from servers import certify, reserved_port, start_server

BIN = Path(os.environ["KUBERNETES"])


@unittest.skipUnless((BIN / "kube-apiserver").exists(),
                     f"{BIN} has no kube-apiserver; scripts/test installs one if there is micromamba")
class Kubernetes(TreeTest):
    def setUp(self):
        super().setUp()
        authority = certify(self.root, "authority")
        certificate, key = certify(self.root, "server", authority, "serverAuth")
        (self.root / "tokens").write_text("token,admin,1,system:masters\n")
        with reserved_port() as store, reserved_port() as peer, reserved_port() as port:
            url = f"http://127.0.0.1:{store}"
            start_server(self, store, BIN / "etcd", f"--data-dir={self.root}/etcd", "--unsafe-no-fsync",
                         f"--listen-client-urls={url}", f"--advertise-client-urls={url}",
                         f"--listen-peer-urls=http://127.0.0.1:{peer}")
            start_server(self, port, BIN / "kube-apiserver", f"--etcd-servers={url}",
                         "--bind-address=127.0.0.1", f"--secure-port={port}", "--permit-address-sharing",
                         "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
                         f"--tls-cert-file={certificate}", f"--tls-private-key-file={key}",
                         f"--token-auth-file={self.root}/tokens", "--service-account-issuer=test",
                         f"--service-account-key-file={certificate}",
                         f"--service-account-signing-key-file={key}",
                         "--service-cluster-ip-range=192.0.2.0/24")
        self.command = [BIN / "kubectl", f"--kubeconfig={os.devnull}", f"--cache-dir={self.root}/cache",
                        f"--server=https://127.0.0.1:{port}", f"--certificate-authority={authority[0]}",
                        "--token=token", "--namespace=hwcnt", "--warnings-as-errors"]
        wait_for(lambda: self.kubectl("get", "--raw=/readyz").returncode == 0)

    def kubectl(self, *arguments, text=None):
        return subprocess.run([*self.command, *arguments], input=text, capture_output=True, text=True,
                              check=False)

    def succeed(self, *arguments, text=None):
        result = self.kubectl(*arguments, text=text)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_the_daemonset_and_its_pod_are_accepted(self):
        manifest = (TOP / "monitoring/kubernetes.yml").read_text()
        apply = ("apply", "--validate=strict", "--filename=-")
        self.succeed(*apply, text=manifest)
        self.assertIn("hostPid", self.kubectl(*apply, text=manifest.replace("hostPID:", "hostPid:")).stderr)

        # Admission judges only the pod, and no controller runs here to make that or its account.
        template = json.loads(self.succeed("get", "daemonset/hwcnt", "--output=json"))["spec"]["template"]
        self.succeed("create", "serviceaccount", "default")
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"}, "spec": template["spec"]}
        self.assertEqual(self.succeed(*apply, text=json.dumps(pod)), "pod/one created\n")
