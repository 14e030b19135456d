dist_man_MANS += man/mxci.1 man/mximport.7 man/mxqueue.7 man/mxsql.7
