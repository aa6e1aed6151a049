sloprobe_layer(config
  PUBLIC sloprobe_slo PkgConfig::re2
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::ldns PkgConfig::yaml)
