HcclHandle handle;
