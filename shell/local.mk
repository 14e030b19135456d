# mxci links the static library, in which only the public calls can be reached. So it also runs from the build
# tree as it is, with no libtool wrapper.
bin_PROGRAMS += mxci
mxci_LDADD = libmxengine.a $(ENGINE_LIBS) $(READLINE_LIBS)
mxci_SOURCES = \
	shell/command.c shell/command.h \
	shell/dump.c shell/dump.h \
	shell/dump_literal.c shell/dump_literal.h \
	shell/dump_restore.c shell/dump_restore.h \
	shell/each.c shell/each.h \
	shell/each_process.c shell/each_process.h \
	shell/format.c shell/format.h \
	shell/format_ahead.c shell/format_ahead.h \
	shell/format_box.c \
	shell/format_csv.c \
	shell/format_json.c \
	shell/format_line.c \
	shell/format_markdown.c \
	shell/format_mxci.c \
	shell/format_tsv.c \
	shell/interrupt.c shell/interrupt.h \
	shell/main.c \
	shell/options.c shell/options.h \
	shell/output.c shell/output.h \
	shell/params.c shell/params.h \
	shell/reader.c shell/reader.h \
	shell/report.c shell/report.h \
	shell/rows.c shell/rows.h \
	shell/session.c shell/session.h \
	shell/shell.h \
	shell/source.c shell/source.h \
	shell/sql.c shell/sql.h \
	shell/terminal.c shell/terminal.h \
	shell/text.c shell/text.h
