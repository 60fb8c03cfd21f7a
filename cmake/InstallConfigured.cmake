# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
# install_configured(TEMPLATE DIRECTORY)
#
# Installs TEMPLATE without its ".in". Its @NAME@s are filled in only then, so that @PREFIX@ follows
# "cmake --install --prefix". @BINDIR@, @LIBDIR@, @INCLUDEDIR@ and @VERSION@ are always there.
function(install_configured template directory)
  get_filename_component(name ${template} NAME_WLE)
  set(result ${CMAKE_CURRENT_BINARY_DIR}/installed/${name})
  set(code "set(VERSION ${PROJECT_VERSION})\n")
  string(APPEND code "get_filename_component(PREFIX \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)\n")
  foreach(dir BINDIR LIBDIR INCLUDEDIR)
    string(APPEND code
      "get_filename_component(${dir} ${CMAKE_INSTALL_${dir}} ABSOLUTE BASE_DIR \"\${PREFIX}\")\n")
  endforeach()
  install(CODE "${code}
    configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/${template}\" \"${result}\" @ONLY)")
  install(FILES ${result} DESTINATION ${directory})
endfunction()
