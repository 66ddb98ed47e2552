# tool/launch/standalone/ holds what runs on the compute nodes, and so needs only libc.
TOOL_SOURCES := $(filter-out tool/main.c tool/launch/standalone/% tool/cc/finder/% tool/merge/mpi/%,\
    $(shell find tool -name '*.c'))
TOOL_LIBS := -ldw -lelf -ljansson -lz
-include $(wildcard tool/*/libs.mk tool/report/methods/*/libs.mk)

# The folders of tool/report/methods/ that define a method.
$(BUILD)/gen/methods.inc: FORCE
	@mkdir -p $(@D)
	@find tool/report/methods -name '*.c' | sort | \
	    xargs sed -n 's/^const method_t method_\([a-z_]*\) = .*/METHOD(\1)/p' >$@.new
	@cmp -s $@.new $@ || mv $@.new $@
$(call objects,tool/report/methods/method.c): $(BUILD)/gen/methods.inc
$(call objects,tool/report/methods/method.c): EXTRA_CFLAGS = -I$(BUILD)/gen

# The HTML report's page, with its style and scripts put in, as the bytes of a C array.
PAGE := tool/report/writers/html/page
PAGE_SCRIPTS := $(PAGE)/base.js $(filter-out %/base.js %/main.js,$(sort $(wildcard $(PAGE)/*.js))) \
    $(PAGE)/main.js
$(BUILD)/gen/html_page.inc: $(PAGE)/page.html $(PAGE)/style.css $(PAGE_SCRIPTS)
	@mkdir -p $(@D)
	sed -e '/^<style>$$/r $(PAGE)/style.css' $(PAGE_SCRIPTS:%=-e '/^<script>$$/r %') $< | \
	    od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@
$(call objects,tool/report/writers/html/html.c): $(BUILD)/gen/html_page.inc
$(call objects,tool/report/writers/html/html.c): EXTRA_CFLAGS = -I$(BUILD)/gen

TOOL_FILES := $(addprefix $(BUILD)/,bin/strata libexec/strata/rank-agent lib/libstrata-interpose.so)
ALL += $(TOOL_FILES)
INSTALLED += $(TOOL_FILES)

ALL += $(BUILD)/share/strata/report.schema.json
INSTALLED += $(BUILD)/share/strata/report.schema.json

$(BUILD)/share/strata/report.schema.json: tool/report/report.schema.json
	@mkdir -p $(@D)
	@cp $< $@

$(BUILD)/obj/libtool.a: $(call objects,$(TOOL_SOURCES))
	@rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/bin/strata: $(call objects,tool/main.c) \
    $(patsubst %,$(BUILD)/obj/lib%.a,tool config record patcher)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@

$(BUILD)/libexec/strata/rank-agent: $(call objects,tool/launch/standalone/rank_agent.c)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@

$(BUILD)/lib/libstrata-interpose.so: $(call objects,tool/launch/standalone/interpose.c) \
    $(BUILD)/obj/libpatcher.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-z,initfirst,-z,now $^ -o $@

# What `strata merge` uses of each MPI. The command itself links none.
FABRICS := $(MPIS:%=$(BUILD)/libexec/strata/fabric-%.so)
ALL += $(FABRICS)
INSTALLED += $(FABRICS)

# Not every wrapper says where its library is, as conda-forge's MPICH does not.
comma := ,
runpath_to = $(patsubst %/,-Wl$(comma)--enable-new-dtags$(comma)-rpath$(comma)%,\
    $(filter-out /lib/% /lib64/% /usr/lib/% /usr/lib64/%,$(dir $(1))))

$(FABRICS): $(BUILD)/libexec/strata/fabric-%.so: tool/merge/mpi/fabric.c tool/merge/fabric.h \
    $(BUILD)/found.mk
	@mkdir -p $(@D)
	$(MPICC_$*) $(filter-out -MMD -MP,$(COMPILE)) $(LDFLAGS) $(call runpath_to,$(MPILIB_$*)) -shared $< -o $@

# The helper of `strata cc`, if libclang was found.
ifneq ($(LIBCLANG),)
FINDER_OBJECTS := $(call objects,$(wildcard tool/cc/finder/*.c))
$(FINDER_OBJECTS): EXTRA_CFLAGS = -isystem $(LIBCLANG)/include
ALL += $(BUILD)/libexec/strata/find-sites
INSTALLED += $(BUILD)/libexec/strata/find-sites

# The link in gen/ shows the headers to the linter.
$(BUILD)/libexec/strata/find-sites: $(FINDER_OBJECTS)
	@mkdir -p $(@D) $(BUILD)/gen && ln -sfn $(LIBCLANG)/include/clang-c $(BUILD)/gen/clang-c
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -L$(LIBCLANG)/lib -Wl,-rpath,$(LIBCLANG)/lib -lclang -o $@
endif
