from support.toy_duels import toy

__all__ = ["toy"]
