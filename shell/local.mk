# mxci links the static library, in which only the public calls can be reached. So it also runs from the build
# tree as it is, with no libtool wrapper.
bin_PROGRAMS += mxci
mxci_LDADD = libmxengine.a $(ENGINE_LIBS) $(READLINE_LIBS) $(CSV_LIBS) $(YAJL_LIBS) $(UNISTRING_LIBS)
mxci_SOURCES = \
	shell/care.c shell/care.h \
	shell/command.c shell/command.h \
	shell/describe.c shell/describe.h \
	shell/each.c shell/each.h \
	shell/environment.c shell/environment.h \
	shell/help.c shell/help.h \
	shell/interrupt.c shell/interrupt.h \
	shell/log.c shell/log.h \
	shell/main.c \
	shell/name.c shell/name.h \
	shell/obey.c shell/obey.h \
	shell/options.c shell/options.h \
	shell/output.c shell/output.h \
	shell/params.c shell/params.h \
	shell/pipe.c shell/pipe.h \
	shell/prepared.c shell/prepared.h \
	shell/process.c shell/process.h \
	shell/progress.c shell/progress.h \
	shell/reader.c shell/reader.h \
	shell/recall.c shell/recall.h \
	shell/report.c shell/report.h \
	shell/rows.c shell/rows.h \
	shell/scan.c shell/scan.h \
	shell/screen.c shell/screen.h \
	shell/session.c shell/session.h \
	shell/shell.h \
	shell/source.c shell/source.h \
	shell/sql.c shell/sql.h \
	shell/statistics.c shell/statistics.h \
	shell/supervisor.c shell/supervisor.h \
	shell/system.c shell/system.h \
	shell/text.c shell/text.h \
	shell/top.c shell/top.h \
	shell/top_sample.c shell/top_sample.h \
	shell/completion/completion.c shell/completion/completion.h \
	shell/completion/offer.c shell/completion/offer.h \
	shell/completion/words.c shell/completion/words.h \
	shell/dump/cursor.c shell/dump/cursor.h \
	shell/dump/dump.c shell/dump/dump.h \
	shell/dump/insert.c shell/dump/insert.h \
	shell/dump/literal.c shell/dump/literal.h \
	shell/dump/restore.c shell/dump/restore.h \
	shell/format/ahead.c shell/format/ahead.h \
	shell/format/box.c \
	shell/format/csv.c \
	shell/format/format.c shell/format/format.h \
	shell/format/json.c \
	shell/format/line.c \
	shell/format/markdown.c \
	shell/format/mxci.c \
	shell/format/tsv.c \
	shell/import/base.c shell/import/base.h \
	shell/import/date.c \
	shell/import/header.c shell/import/header.h \
	shell/import/import.c shell/import/import.h \
	shell/import/input.c shell/import/input.h \
	shell/import/json.c \
	shell/import/load.c shell/import/load.h \
	shell/import/number.c \
	shell/import/options.c \
	shell/import/record.c shell/import/record.h \
	shell/import/table.c shell/import/table.h \
	shell/import/total.c shell/import/total.h \
	shell/import/value.c shell/import/value.h \
	shell/terminal/fix.c shell/terminal/fix.h \
	shell/terminal/history.c shell/terminal/history.h \
	shell/terminal/leave.c \
	shell/terminal/terminal.c shell/terminal/terminal.h
