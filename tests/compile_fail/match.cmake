# Checks that the compiler's `log` gives `sentence` as often as `source` expects it. One sentence may
# begin another, so it must end the line; some compilers quote it.
string(REGEX REPLACE "[][()*+?^$|]" "." pattern "${sentence}")
file(STRINGS ${source} expected REGEX "// error: ${pattern}$")
if(sentence MATCHES " ")
  set(marker "kufunc: ")
  file(STRINGS ${log} found REGEX "error.*static.assert.*${marker}${pattern}[\"']?$")
else() # one long name, which is the template argument of a deleted function
  set(marker "with Mistake")
  file(STRINGS ${log} found REGEX "${marker} ?= ?kufunc::${pattern}")
endif()

# Lines are counted by their markers, since semicolons and brackets upset lists.
string(REGEX MATCHALL "// error: " expected "${expected}")
string(REGEX MATCHALL "${marker}" found "${found}")
list(LENGTH expected expected)
list(LENGTH found found)
if(expected EQUAL 0 OR NOT found EQUAL expected)
  message(FATAL_ERROR "${log} gives this sentence ${found} times, not ${expected}.")
endif()
