# PnMPI has a module for each way to carry the data. Here one source is built under all their names.
PB_NAMES := pb_datatype2 $(foreach way,twomsg pack copy,pb_$(way)1 pb_$(way)2)
MODULES += $(PB_NAMES)

# Usage: $(call pb_rules,MPI,NAME)
define pb_rules
$(BUILD)/obj/$(1)/pb_datatype1/$(2).o: modules/pb_datatype1/pb.c $(BUILD)/found.mk
	@mkdir -p $$(@D)
	$(MPICC_$(1)) $$(COMPILE) -fno-plt -DPB_NAME=$(2) -c $$< -o $$@

$(addprefix $(BUILD)/lib/strata/$(1)/$(2),.so .a): $(BUILD)/obj/$(1)/pb_datatype1/$(2).o
endef

$(foreach mpi,$(MPIS),$(foreach name,$(PB_NAMES),$(eval $(call pb_rules,$(mpi),$(name)))))
