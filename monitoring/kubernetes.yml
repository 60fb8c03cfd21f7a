# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# "hwcnt export" on every node. Name your image below, then: kubectl apply -f kubernetes.yml
apiVersion: v1
kind: Namespace
metadata:
  name: hwcnt
  labels:
    # No stricter level allows the host's namespaces.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hwcnt
  namespace: hwcnt
  labels: {app.kubernetes.io/name: hwcnt}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: hwcnt}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hwcnt}
    spec:
      # Any other network namespace hides the ports' counters in sysfs, and their interfaces.
      hostNetwork: true
      # For --by: the kernel names a QP's process only to those who can see that process.
      hostPID: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - operator: Exists
      securityContext:
        runAsNonRoot: true
        # Not "nobody": with hostPID, that user could signal the host's daemons that share it.
        runAsUser: 9877
        runAsGroup: 9877
        # For --by pod: /var/log/pods may be closed to all but root's group.
        supplementalGroups: [0]
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: hwcnt
          image: hwcnt
          imagePullPolicy: IfNotPresent
          # Any other --by has a "user" label, from the image's /etc/passwd: mount the host's then.
          args: ["export", "--listen=[$(NODE_IP)]:9877", "--by=pod"]
          env:
            - name: NODE_IP
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
          ports:
            - {name: metrics, containerPort: 9877}
          # This needs no password or certificate, and reads no counter.
          readinessProbe:
            tcpSocket: {port: metrics}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: pods, mountPath: /var/log/pods, readOnly: true}
            - {name: configuration, mountPath: /etc/hwcnt, readOnly: true}
      volumes:
        # The names of its directories are those of the pods.
        - name: pods
          hostPath: {path: /var/log/pods, type: Directory}
        # hwcnt.conf, and the certificates and passwords that it names.
        - name: configuration
          secret: {secretName: hwcnt, optional: true}
