"""How a new statement stands to an older one."""
