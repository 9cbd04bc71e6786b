"""The links that a server hands out: whose each token is, what it opens, and replacing one."""
