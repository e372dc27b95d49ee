# SPDX-License-Identifier: GPL-2.0-only

tool-packages += ncurses inih
