# The script behind skep_embed_web. It bundles ${web} in ${build}, and writes the C++ file ${output}.

file(SHA256 ${web}/package.json digest)
string(SUBSTRING ${digest} 0 12 digest)
set(packages ${build}/npm-${digest})
if(NOT EXISTS ${packages}/.complete)
  file(COPY ${web}/package.json DESTINATION ${packages})
  execute_process(
    COMMAND npm install --ignore-scripts --no-package-lock --no-audit --no-fund
            --no-update-notifier --loglevel=error
    WORKING_DIRECTORY ${packages} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  file(TOUCH ${packages}/.complete)
endif()

set(site ${build}/site)
file(REMOVE_RECURSE ${site})
file(COPY ${web}/index.html ${web}/icon.svg DESTINATION ${site})
set(ENV{NODE_PATH} ${packages}/node_modules)
execute_process(
  COMMAND esbuild ${web}/src/main.js --bundle --minify --format=esm --log-level=warning
          "--banner:js=/*! The licences of the bundled packages are in licenses.txt. */"
          --outfile=${site}/app.js
  COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE licenses RELATIVE ${packages}/node_modules ${packages}/node_modules/*/LICENSE)
foreach(license ${licenses})
  file(READ ${packages}/node_modules/${license} text)
  file(APPEND ${site}/licenses.txt "${license}\n\n${text}\n\n")
endforeach()

file(GLOB names RELATIVE ${site} ${site}/*)
foreach(name ${names})
  file(SHA256 ${site}/${name} digest)
  file(SIZE ${site}/${name} size)
  file(READ ${site}/${name} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", \"${digest}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${output} "#include \"server/web/assets.h\"

std::span<const skep::server::web::Asset> skep::server::web::assets() {
  static constexpr Asset kAssets[] = {
${entries}  };
  return kAssets;
}
")
