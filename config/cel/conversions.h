#ifndef SLOPROBE_CONFIG_CEL_CONVERSIONS_H_
#define SLOPROBE_CONFIG_CEL_CONVERSIONS_H_

#include "config/cel/value.h"
#include "config/cel/workspace.h"

namespace sloprobe::config::cel {

// CEL's `bool()`, `int()` and so on. A value that does not convert gives an Error.
Value ToBool(Workspace& workspace, const Value& value);
Value ToInt(Workspace& workspace, const Value& value);
Value ToUint(Workspace& workspace, const Value& value);
Value ToDouble(Workspace& workspace, const Value& value);
Value ToString(Workspace& workspace, const Value& value);
Value ToBytes(Workspace& workspace, const Value& value);

}  // namespace sloprobe::config::cel

#endif  // SLOPROBE_CONFIG_CEL_CONVERSIONS_H_
