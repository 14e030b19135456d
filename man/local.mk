dist_man_MANS += man/mxci.1 man/mxengine.3 man/mxerrors.7 man/mxfunctions.7 man/mximport.7 man/mxpython.7 man/mxqueue.7 man/mxspeed.7 man/mxsql.7 man/mxsqlc.1 man/mxstore.7 man/mxtutorial.7
