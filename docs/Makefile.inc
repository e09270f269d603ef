EXTRA_DIST += docs
man3_MANS = docs/libetl.3

# The program writes its own man pages and completion. A cross build, which cannot run it, has none.
completiondir = $(datadir)/bash-completion/completions
CLEANFILES += manual/stamp manual/etl.bash manual/*.1

all-local: manual/stamp
manual/stamp: etl$(EXEEXT)
	$(AM_V_GEN)rm -rf manual && $(MKDIR_P) manual && \
	if test '$(build)' != '$(host)'; then exit 0; fi && \
	./etl help --format bash -o manual/etl.bash && \
	./etl help --format man -o manual/etl.1 && \
	for command in `./etl help --format names`; do \
		./etl help $$command --format man -o manual/etl-$$command.1 || exit 1; \
	done && touch $@

install-data-local: manual/stamp
	test ! -f manual/stamp || { \
		$(MKDIR_P) '$(DESTDIR)$(mandir)/man1' '$(DESTDIR)$(completiondir)' && \
		$(INSTALL_DATA) manual/*.1 '$(DESTDIR)$(mandir)/man1' && \
		$(INSTALL_DATA) manual/etl.bash '$(DESTDIR)$(completiondir)/etl'; }

uninstall-local: manual/stamp
	rm -f '$(DESTDIR)$(completiondir)/etl'
	for page in manual/*.1; do rm -f '$(DESTDIR)$(mandir)/man1'/"`basename $$page`"; done

# After a change to a table or a column.
.PHONY: update-tables
update-tables: etl$(EXEEXT)
	./etl tables --format markdown -o $(srcdir)/docs/tables.md

# After a change to a plot, the report or the sample.
.PHONY: update-images
update-images: etl$(EXEEXT)
	$(srcdir)/docs/images/update.sh '$(abs_builddir)/etl$(EXEEXT)'
