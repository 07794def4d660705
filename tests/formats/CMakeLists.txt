foreach(name csv csv_faults npy write mutation)
  kr_add_test(${name} unit kr_formats)
endforeach()
