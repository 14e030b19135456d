dist_man_MANS += man/mxci.1
