package plugin

import "plumb/internal/addr"

// method is the gRPC path of one call in protocol 5 and in protocol 6.
type method struct{ name, five, six string }

func renamed(five, six string) *method {
	return &method{six, "/tfplugin5.Provider/" + five, "/tfplugin6.Provider/" + six}
}

func named(name string) *method { return renamed(name, name) }

func (m *method) path(protocol int) string {
	if protocol == 5 {
		return m.five
	}
	return m.six
}

var (
	getSchema        = renamed("GetSchema", "GetProviderSchema")
	getIdentities    = named("GetResourceIdentitySchemas")
	validateProvider = renamed("PrepareProviderConfig", "ValidateProviderConfig")
	configure        = renamed("Configure", "ConfigureProvider")
	stopProvider     = renamed("Stop", "StopProvider")
	upgradeState     = named("UpgradeResourceState")
	upgradeIdentity  = named("UpgradeResourceIdentity")
	moveState        = named("MoveResourceState")
	readResource     = named("ReadResource")
	planChange       = named("PlanResourceChange")
	applyChange      = named("ApplyResourceChange")
	importState      = named("ImportResourceState")
	readData         = named("ReadDataSource")
	openEphemeral    = named("OpenEphemeralResource")
	renewEphemeral   = named("RenewEphemeralResource")
	closeEphemeral   = named("CloseEphemeralResource")
	planAction       = named("PlanAction")
	invokeAction     = named("InvokeAction")
	validateList     = named("ValidateListResourceConfig")
	listResource     = named("ListResource")
	callFunction     = named("CallFunction")

	validateBlock = [...]*method{
		addr.Managed:   renamed("ValidateResourceTypeConfig", "ValidateResourceConfig"),
		addr.Data:      renamed("ValidateDataSourceConfig", "ValidateDataResourceConfig"),
		addr.Ephemeral: named("ValidateEphemeralResourceConfig"),
		addr.Action:    named("ValidateActionConfig"),
	}
)
