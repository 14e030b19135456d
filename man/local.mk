dist_man_MANS += man/mxci.1 man/mxsql.7
