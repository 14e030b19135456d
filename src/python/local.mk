# pip builds the package by itself, with packaging/backend.py. These rules lay it out under python/ for the tests.

python_files = $(wildcard $(addprefix $(srcdir)/src/python/,mxengine/*.* mxengine/sqlalchemy/*.py packaging/*.py))
native_sources = $(wildcard $(srcdir)/src/python/native/*.[ch])
EXTRA_DIST += pyproject.toml $(python_files) $(native_sources)

python/mxengine/_native.so: $(native_sources) mxengine.o
	@$(MKDIR_P) $(@D)
	$(AM_V_CCLD)$(COMPILE) $(PYTHON_CPPFLAGS) -fPIC -shared -o $@ $(filter-out %.h,$^) $(ENGINE_LIBS)

python-package: python/mxengine/_native.so
	@ln -sf $(addprefix '$(abs_srcdir)'/src/python/mxengine/,*.py sqlalchemy) python/mxengine/

clean-local:
	rm -rf python

.PHONY: python-package
