# make install, uninstall, dist and deb.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/tspipe
BATSDIR ?= $(PREFIX)/lib/bats/tspipe
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d
BASHDIR ?= $(DATADIR)/bash-completion/completions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d
ZSHDIR ?= $(DATADIR)/zsh/site-functions

BATS_PROGRAMS := free-ports iotdb-server jars judge-run kill-orphan make-tls-stores
BATS_DATA := load.bash assertions.bash detach.bash judge.bash servers.bash logback.xml \
	$(subst tests/harness/,,$(wildcard tests/harness/judge/*.java))
UNITS := $(notdir $(wildcard packaging/systemd/*.service packaging/systemd/*.timer))

# A command for each installed file: $(1) is called with its mode, its source and its place.
define each_file
$(foreach tool,$(notdir $(TOOLS)),
	$(call $(1),755,$(BUILD)/bin/$(tool),$(BINDIR)/$(tool))
	$(call $(1),644,completions/tspipe.bash,$(BASHDIR)/$(tool))
	$(call $(1),644,completions/tspipe.fish,$(FISHDIR)/$(tool).fish))
	$(call $(1),644,completions/tspipe.zsh,$(ZSHDIR)/_tspipe)
$(foreach page,$(MAN_PAGES:$(BUILD)/man/%=%),
	$(call $(1),644,$(BUILD)/man/$(page),$(MANDIR)/$(page)))
$(foreach file,README.md CHANGELOG.md $(wildcard docs/*.* examples/*.*),
	$(call $(1),644,$(file),$(DOCDIR)/$(file)))
$(foreach file,$(wildcard examples/plugins/*),
	$(call $(1),755,$(file),$(DOCDIR)/$(file)))
$(foreach file,$(BATS_PROGRAMS),
	$(call $(1),755,tests/harness/$(file),$(BATSDIR)/$(file)))
$(foreach file,$(BATS_DATA),
	$(call $(1),644,tests/harness/$(file),$(BATSDIR)/$(file)))
$(foreach unit,$(UNITS),
	$(call $(1),644,packaging/systemd/$(unit),$(UNITDIR)/$(unit)))
	$(call $(1),644,packaging/systemd/tspipe.sysusers,$(SYSUSERSDIR)/tspipe.conf)
endef
put_file = @install -D -m $(1) $(2) '$(DESTDIR)$(3)'
take_file = @rm -f '$(DESTDIR)$(3)'

.PHONY: install uninstall dist deb

install: all
	$(call each_file,put_file)
	@sed -i 's|@BINDIR@|$(BINDIR)|g' $(foreach unit,$(UNITS),'$(DESTDIR)$(UNITDIR)/$(unit)')
	@echo 'Installed tspipe $(VERSION) under $(DESTDIR)$(PREFIX)'

uninstall:
	$(call each_file,take_file)
	@for folder in '$(DESTDIR)$(DOCDIR)'{/examples/plugins,/examples,/docs,} '$(DESTDIR)$(BATSDIR)'{/judge,}; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done
uninstall: SHELL := bash

RELEASE := tspipe-$(VERSION)
RELEASE_FILES := .clang-format .clang-tidy CHANGELOG.md LICENSE Makefile README.md cmd completions docs examples lib man \
	packaging tests
RELEASE_DATE = $(shell sed -n '/^ -- /{s/.*>  //p;q}' packaging/debian/changelog)

# The same sources give the same bytes.
dist:
	@mkdir -p $(BUILD)
	tar --create --file $(BUILD)/$(RELEASE).tar.gz --use-compress-program 'gzip -n' --transform 's|^|$(RELEASE)/|S' \
		--sort=name --owner=0 --group=0 --numeric-owner --mode=u+w,go=rX --mtime='$(RELEASE_DATE)' \
		--exclude-backups $(RELEASE_FILES)

deb: dist
	rm -rf $(BUILD)/deb
	mkdir $(BUILD)/deb
	tar --extract --file $(BUILD)/$(RELEASE).tar.gz --directory $(BUILD)/deb
	cd $(BUILD)/deb/$(RELEASE) && cp -r packaging/debian . && \
		env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage --build=binary --no-sign
