"""`gym_td` under its older spelling."""

import sys

import gym_td

sys.modules[__name__] = gym_td
