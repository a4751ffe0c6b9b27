# The client stubs for iotdb.thrift.

THRIFT_SOURCES := $(GENERATED)/rpc_iotdb.c $(GENERATED)/rpc_iotdb_types.c
THRIFT_HEADERS := $(THRIFT_SOURCES:.c=.h)
THRIFT_OBJECTS := $(THRIFT_SOURCES:$(GENERATED)/%=$(BUILD)/obj/generated/%.o)

# The generated finalizers do not chain up to GObject's, which leaks with every struct.
CHAIN_UP := /^rpc_.*_finalize (GObject \*object)$$/,/^}/s/^}/  G_OBJECT_CLASS (g_type_class_peek (G_TYPE_OBJECT))->finalize (object);\n}/

$(THRIFT_SOURCES) $(THRIFT_HEADERS) &: lib/iotdb/iotdb.thrift lib/iotdb/thrift.mk
	@mkdir -p $(GENERATED)
	thrift -nowarn --allow-neg-keys --gen c_glib -out $(GENERATED) $<
	@sed -i '$(CHAIN_UP)' $(GENERATED)/rpc_iotdb_types.c

$(BUILD)/obj/generated/%.c.o: $(GENERATED)/%.c $(THRIFT_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(C_DIALECT) $(PROJECT_FLAGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -w -c -o $@ $<
