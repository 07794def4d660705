foreach(name csv csv_faults npy write mutation element array_csv array_binary array_image)
  kr_add_test(${name} unit kr_formats)
endforeach()
