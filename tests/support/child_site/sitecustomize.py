import loopback_only

loopback_only.install()
