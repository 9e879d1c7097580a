# For test-platforms: turn the output of `runc spec` into what `docker run` would ask for, less AppArmor.
# The machine's own $folders stand in for an image, and $profile is Docker's seccomp profile.

def capabilities: [
	"CAP_AUDIT_WRITE", "CAP_CHOWN", "CAP_DAC_OVERRIDE", "CAP_FOWNER", "CAP_FSETID", "CAP_KILL", "CAP_MKNOD",
	"CAP_NET_BIND_SERVICE", "CAP_NET_RAW", "CAP_SETFCAP", "CAP_SETGID", "CAP_SETPCAP", "CAP_SETUID", "CAP_SYS_CHROOT"
];

# Docker keeps each rule that fits the container's capabilities and processor. Any kernel with Landlock is new enough.
def fits:
	all(.includes.caps[]?; IN(capabilities[]))
	and (any(.excludes.caps[]?; IN(capabilities[])) | not)
	and any((.includes.arches // [$arch])[]; . == $arch)
	and all(.excludes.arches[]?; . != $arch);

.root = {path: "root"}
| .mounts += [$folders | splits(" ") | {source: ., destination: ., type: "bind", options: ["bind", "ro"]}]
| .process = {
	args: ["/run-tests", $user], cwd: "/", env: ["PATH=/usr/local/bin:/usr/bin:/bin"], user: {uid: 0, gid: 0},
	capabilities: {bounding: capabilities, effective: capabilities, permitted: capabilities}
}
| .linux.maskedPaths += ["/proc/interrupts", "/sys/devices/virtual/powercap"] # runc's example has the rest
| .linux.seccomp = ($profile[0] | {defaultAction, defaultErrnoRet, syscalls: .syscalls | map(select(fits))})
