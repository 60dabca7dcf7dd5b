TESTS += tests/package/doc_samples.sh
EXTRA_DIST += tests/package

# A user's build, against what `make install` left.
installcheck-local:
	SOURCE_DIR='$(abs_srcdir)' CC='$(CC)' $(srcdir)/tests/package/installed.sh \
	    '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)'
if HAVE_CSV
	SOURCE_DIR='$(abs_srcdir)' $(srcdir)/tests/package/shell_samples.sh \
	    '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)'
endif
