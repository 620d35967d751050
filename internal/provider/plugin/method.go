package plugin

import (
	"cmp"

	"plumb/internal/addr"
)

// method is one call. five is its name in protocol 5, if that is another.
type method struct{ name, five string }

func (m *method) path(protocol int) string {
	if protocol == 5 {
		return "/tfplugin5.Provider/" + cmp.Or(m.five, m.name)
	}
	return "/tfplugin6.Provider/" + m.name
}

var (
	getSchema        = &method{name: "GetProviderSchema", five: "GetSchema"}
	getIdentities    = &method{name: "GetResourceIdentitySchemas"}
	validateProvider = &method{name: "ValidateProviderConfig", five: "PrepareProviderConfig"}
	configure        = &method{name: "ConfigureProvider", five: "Configure"}
	stopProvider     = &method{name: "StopProvider", five: "Stop"}
	upgradeState     = &method{name: "UpgradeResourceState"}
	upgradeIdentity  = &method{name: "UpgradeResourceIdentity"}
	moveState        = &method{name: "MoveResourceState"}
	readResource     = &method{name: "ReadResource"}
	planChange       = &method{name: "PlanResourceChange"}
	applyChange      = &method{name: "ApplyResourceChange"}
	importState      = &method{name: "ImportResourceState"}
	readData         = &method{name: "ReadDataSource"}
	openEphemeral    = &method{name: "OpenEphemeralResource"}
	renewEphemeral   = &method{name: "RenewEphemeralResource"}
	closeEphemeral   = &method{name: "CloseEphemeralResource"}
	planAction       = &method{name: "PlanAction"}
	invokeAction     = &method{name: "InvokeAction"}
	validateList     = &method{name: "ValidateListResourceConfig"}
	listResource     = &method{name: "ListResource"}
	callFunction     = &method{name: "CallFunction"}

	validateBlock = [...]*method{
		addr.Managed:   {name: "ValidateResourceConfig", five: "ValidateResourceTypeConfig"},
		addr.Data:      {name: "ValidateDataResourceConfig", five: "ValidateDataSourceConfig"},
		addr.Ephemeral: {name: "ValidateEphemeralResourceConfig"},
		addr.Action:    {name: "ValidateActionConfig"},
	}
)
