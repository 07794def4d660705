kr_add_module(lang kr_base)
foreach(stage preprocess tree parse lower emit)
  kr_add_sources(kr_lang ${CMAKE_CURRENT_SOURCE_DIR}/${stage})
endforeach()
kr_embed(kr_lang parse/predefined.cl lower/library.cl lower/library_reals.cl emit/prelude.glsl
  emit/cuda_words.txt emit/glsl_words.txt)
