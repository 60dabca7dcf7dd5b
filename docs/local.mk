# The manual is installed with a reference page that is made from the headers.
doc_DATA = api.md
CLEANFILES += api.md

api.md: docs/api.awk $(pkginclude_HEADERS)
	$(AM_V_GEN)$(AWK) -f $(filter-out %/api.h,$^) >$@

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/docs/img'
	$(INSTALL_DATA) $(srcdir)/docs/*.md '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) $(srcdir)/docs/img/* '$(DESTDIR)$(docdir)/docs/img'

uninstall-local:
	rm -rf '$(DESTDIR)$(docdir)/docs'
